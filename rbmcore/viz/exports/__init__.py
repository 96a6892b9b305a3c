"""Files to take away: tables, figures, animations, features and recipes. `menu` lists them for a run."""
