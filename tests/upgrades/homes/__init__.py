"""`python -m tests.upgrades.homes [COMMIT...]`: a home that a commit wrote must open whole in the working tree."""
