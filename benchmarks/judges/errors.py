"""What a judge raises."""


class CannotJudgeError(Exception):
    """The tool cannot build or read one of the two versions."""
