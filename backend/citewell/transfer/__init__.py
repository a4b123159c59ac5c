"""Taking one collection to another installation."""
