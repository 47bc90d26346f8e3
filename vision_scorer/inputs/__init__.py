"""What people and programs hand over: arguments, option text, dates, lists of names and saved results."""
