"""A capability as an application: its screen and its sentences. They are data, and no front is needed here."""
