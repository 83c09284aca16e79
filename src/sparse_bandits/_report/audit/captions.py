"""How to read each role's figure. A caption states no result."""

CAPTIONS = {
    "asymptotics": "Mean regret over log T, between the asymptotic lower bound and Theorem 4 with "
    "its additive term. Past a crossover, SparseUCB's regret stays under UCB's up to the horizon. "
    "Bands are pointwise 95% intervals, mostly thinner than the lines.",
    "anatomy": "Inside SparseUCB, from runs traced round by round. In (c) a point is one problem's "
    "mean, for the arm that comes nearest to the bound, with its 95% interval.",
    "regimes": "SparseUCB's mean regret over UCB's, and the same for their slopes. The printed "
    "boundary is where Theorem 1's test turns; the true one is where the programme stops pulling "
    "bad arms. A dot marks a 95% interval that lies under 1.",
    "scaling": "Regret against d and against s. The log T term is the late slope times log T, and "
    "the additive term is the rest. An exponent is the slope of a least-squares line through the "
    "logarithms; a term that is not positive has none. Bands are 95% intervals.",
    "minimax": "Problems with μₛ ≥ θμ₁. The left column shows the grid of scales, and the others "
    "its worst mean regret, with 95% bands. The lower row keeps only problems with a floor on μ₁.",
    "sensitivity": "Each sentence of Section 6, under each noise σ, bonus c and horizon. Both "
    "policies use the same c. A cell is true or false only if its widened intervals say so.",
    "epsilon": "The lower bound when the learner knows the threshold μₛ − ε. The rightmost point, "
    "ε = μₛ, is Theorem 1. Below, the slope of SparseUCB when it is told that threshold.",
    "faint-arm": "With one good arm the bound of Theorem 4 is a constant, nearly all of it for "
    "round-robins. The corrected bound lies far above these axes.",
    "leaderboard": "Policies in order of their geometric mean regret. Lines in (a) are 95% "
    "intervals, mostly shorter than the dot. The lower bound is asymptotic, and does not bind the "
    "oracle. Only the policies that were played to the longest horizon appear in (b).",
    "wrong-s": "Mean regret, with 95% intervals, of policies that are told another s than the true "
    "one. A level line is a policy that is told none.",
}
