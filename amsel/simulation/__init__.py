"""What "Step through" steps: a `Problem` has rival hypotheses and a truth, a `Run` adds queries, and a `Scene`
says what is on show."""
