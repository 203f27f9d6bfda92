"""What a project's earlier releases show: what it lists, how it words it, how it numbers."""
