"""What every source of mail offers, and the threading and counting that they share."""
