"""`show`, `diff` and `report`, which draw on all the other jobs."""
