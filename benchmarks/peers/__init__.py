"""Other tools' LDA, each on all cores and with settings that suit a short run on these corpora."""

# The online learners update this often in a pass, by a step of (OFFSET + updates) ** -DECAY.
# Their default offset of 1,024 suits millions of documents, and would hold them back here.
UPDATES_PER_PASS = 16
OFFSET, DECAY = 1.0, 0.51
