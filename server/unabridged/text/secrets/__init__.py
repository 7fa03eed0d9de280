"""The rules that tell `masking` what a secret is: by its shape, by its name, or by where it stands."""
