"""ICU messages with plural, select and selectordinal arguments: their syntax, and their translation."""
