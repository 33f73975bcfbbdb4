"""One episode, laid out to show why it scored what it did. It needs the stored line alone, and grades nothing."""
