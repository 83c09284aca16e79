#import "style.typ": *

// Each entry explains a finding, by the id of its claim. The outcome says which of them this run found.
#let explained = (
  minimax-free-of-d: result => [
    The paper's Section~5.1 considers the class $mu_s >= theta mu_1$. Its rate follows from the term in $log T$, but
    the class lets the means shrink with $T$, and
    then the round-robins matter. Give every good arm the mean $sqrt(d \/ T)$, and no noise. None returns to $cal(J)$
    within $T$ rounds, so the regret is about #box[$(1 - s \/ d) sqrt(d T)$]. With noise, no policy could escape $sqrt(d)$: the
    usual worst case, one arm just above the rest, is sparse.
    #given(result, result => [
      In our simulations at $T$~=~#result.horizon, the exponent in $d$ of SparseUCB's worst regret is #result.free over all
      scales, and #result.floored over those with $mu_1$~≥~#result.floor.
    ])
    The authors may well have had such a floor on $mu_1$ in mind.
  ],
  ucb-eventually-worse: result => [
    The paper's Section~6.1 offers this cautiously, as a reading of its curves. After the round-robins SparseUCB's curve does bend
    sharply, but force-log must keep each good arm in $cal(K)$. That takes about $4 log t \/ mu_i^2$ pulls, where UCB needs
    about $4 log t \/ Delta_i^2$, and it can cost more than leaving out the bad arms saves.
    #given(result, result => [
      At $Delta_s$~=~#result.gap this count, which is no proof, predicts slopes of #result.predicted.sparse for SparseUCB and
      #result.predicted.ucb for UCB. Up to $T$~=~#result.horizon, the measured ratio of the two is #result.ratio#(
        above: [, so UCB's lead is still growing],
        below: [, so SparseUCB is gaining],
        unclear: [, which does not tell them apart],
      ).at(result.side).
    ])
    The paper's conclusion itself advises UCB under weak sparsity.
  ],
  lower-regret-when-strong: result => [
    SparseUCB pays for its round-robins
    first and saves on the bad arms later, while both policies pay alike for the good arms near the best.
    #given(result, gaps => for row in gaps [
      At $Delta_s$~=~#row.gap its regret over UCB's is #listed(row.ends.map(end => [#end.ratio at $T$~=~#end.t])).
    ])
    The paper gives no horizon, noise or code, so its experiment may differ from ours, and we do not
    conclude that its curves are wrong.
  ],
  theorem-1-solves-programme: _ => [
    @lower gives the cause and the repair. Formula (1) is exact whenever the paper's test calls sparsity strong, but
    the test calls some strong problems weak (@panels). The correction works in the paper's favour: strong sparsity,
    under which it proves SparseUCB optimal up to a constant, covers more problems than it claims.
  ],
  ahead-on-catalogue: result => [
    This is our test, and no claim of the paper's, which is motivated by large catalogues but simulates small ones.
    The paper gives the two counts, and we chose the means before any run. The cause is in Theorem~4, whose term in $R$
    does not grow with $T$ but does with $d$: every arm is pulled until all $s$ good ones are active at once.
    #given(result, result => [
      SparseUCB's slope is #result.ratio times UCB's#if result.side == "below" [, a gain of the kind that the paper
      promises, but one that repays the round-robins only at the rate of $log T$].
    ])
  ],
)

= The major findings <findings>

#if values.outcome.major == () [This run found none.]
#for (number, row) in values.outcome.major.enumerate(start: 1) {
  let words = explained.at(row.id, default: _ => [])
  block(breakable: false, above: 1em, grid(
    columns: (1fr, 40%),
    column-gutter: 10pt,
    [*F#number. #row.title.* #row.text

      #words(values.findings.at(row.id, default: none))],
    image(row.picture, width: 100%, alt: row.alt),
  ))
}

#given(values.claims.minor, rows => [
  *Smaller findings.* @minor lists the statements whose repair leaves the paper's conclusions standing. The workflow's
  table of claims gives the test and the evidence for each, and lists the slips.

  #figure(
    ruled(
      (25%, 1fr, 27%),
      ([In the paper], [Claim, in our words], [Holds]),
      rows.map(row => (
        row.place,
        row.claim,
        if row.condition != "" [if #row.condition] else if row.correction != "" [with #row.correction] else [not in general],
      )),
      words: 3,
    ),
    caption: [The minor findings.],
  ) <minor>
])
