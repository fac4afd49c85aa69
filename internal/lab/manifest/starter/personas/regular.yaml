# A synthetic user. Never describe a real person here.
version: 1
name: Rafa, a regular
summary: Uses products like this every day, and knows where things usually are.
traits:
  patience: high
  technicalConfidence: high
