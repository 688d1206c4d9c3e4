"""How the factorization methods and FastRP are held to their references."""

AGREEMENTS = {}
