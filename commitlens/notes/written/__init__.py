"""The notes that authors wrote themselves: in changelog files, fragments and messages."""
