"""Small tools that belong to no one room: times, safe printing, spreadsheets and progress."""
