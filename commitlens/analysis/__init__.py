"""What the facts mean: areas, kinds, links, pins, changelogs and audits."""
