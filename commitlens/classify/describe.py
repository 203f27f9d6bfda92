"""Add to a commit what follows from its paths and words: areas, kind and links."""

from commitlens.classify.files import Classifier
from commitlens.classify.kinds import choose_kind
from commitlens.config import Config
from commitlens.messages.forges import Forge, Merge, pull_request_url, read_merge
from commitlens.model import Commit


class Describer:
    def __init__(self, config: Config) -> None:
        self.config = config
        self.classifier = Classifier(config)

    def describe(self, commit: Commit, forge: Forge | None) -> Commit:
        """Set the commit's areas, kind and links, and classify its files. Returns the commit."""
        areas: dict[str, None] = {}
        for file in commit.files or ():
            self.classifier.classify(file)
            if area := file.area:
                areas[area] = None
                file.component = file.component or area
        commit.areas = list(areas)
        commit.kind, commit.kind_reason = choose_kind(commit, self.config.kinds)
        if forge and commit.id:
            commit.url = forge.commit(commit.id)
        if commit.pull_request:
            merge = read_merge(commit.subject or "", commit.message or "")
            commit.pull_request_url = pull_request_url(merge or Merge(commit.pull_request), forge)
        return commit
