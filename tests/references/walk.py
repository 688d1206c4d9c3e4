"""How the walk methods and LINE are held to their references."""

AGREEMENTS = {}
