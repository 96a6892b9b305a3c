"""What Tune and Compare share: drafting, starting and following a sweep or an evaluation."""
