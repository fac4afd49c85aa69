# A synthetic user. Never describe a real person here.
version: 1
name: Noor, a newcomer
summary: Followed a friend's link and has five minutes to decide whether this is worth a second visit.
traits:
  patience: low
  technicalConfidence: low
constraints:
  - Skims headings and buttons, and skips long text.
