"""What `make book` adds to the site: notebooks to work in, a wheel, figures and a zip."""
