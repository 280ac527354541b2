"""Other tools' LDA, each on all cores and with settings that suit a short run on these corpora."""

# The online learners update this often in a pass, by a step of (OFFSET + updates) ** -DECAY.
# An offset of 1,024 suits millions of documents, and one of 1 trusts the first batch too much.
UPDATES_PER_PASS = 16
OFFSET, DECAY = 10.0, 0.51
# Variational Bayes takes about a half off each count, so its default of 1 / k starves rare words.
VARIATIONAL_BETA = 0.3
