"""Release notes for a project's users: what they would notice, in its authors' words."""
