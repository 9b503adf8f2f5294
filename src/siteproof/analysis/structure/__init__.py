"""The model of a site: its templates and components, what each page is for, and its parameters."""
