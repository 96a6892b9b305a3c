"""How the settings of Xie's methods were chosen."""
