"""The public API of compiled languages: each supplies declarations, and one comparison judges."""
