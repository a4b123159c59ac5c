"""What an admin oversees: the logs and how long they last, the dashboard, the checklist and the logo."""
