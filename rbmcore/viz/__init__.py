"""Arrays and histories turned into mosaics, charts and figures."""
