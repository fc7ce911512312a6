name: digits
builtin: true
