"""The Your data page: uploads, their options and their preview."""
