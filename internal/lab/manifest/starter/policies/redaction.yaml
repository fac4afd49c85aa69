version: 1
# raw, blurred or none. A run with raw screenshots is not shareable.
screenshots: raw
# A lane fails if the SDK sends what was typed into one of these. Passwords, cards and one-time codes always count.
privateFields:
  - input[type=tel], [data-private]
# Keys, tokens and local paths are always removed from what is stored. Add regular expressions for more.
patterns: []
