#import "style.typ": *

// Each entry explains a finding, by the id of its claim. The outcome says which of them this run found.
#let explained = (
  minimax-free-of-d: result => [
    The paper's Section~5.1 considers the class $mu_s >= theta mu_1$. Its rate follows from the term in $log T$, but
    the class lets the means shrink with $T$, and
    then the round-robins matter. Give every good arm the mean $sqrt(d \/ T)$, and no noise. None returns to $cal(J)$
    within $T$ rounds, so the regret is about #box[$(1 - s \/ d) sqrt(d T)$]. With noise, no policy could escape $sqrt(d)$. For
    $s = 1$ the usual worst case, one arm just above the rest, is sparse. For $s > 1$, split the arms into $floor(d \/ s)$ blocks of $s$, and
    let one block be good, with equal means. Each block is then one arm of that usual case, which gives a regret of order
    $sqrt(floor(d \/ s) T)$.
    #given(result, result => [
      Over the problems with $mu_1$~≥~#result.floor, the exponent is #result.floored.
    ])
    The authors may well have had such a floor on $mu_1$ in mind. Two neighbouring claims give rates that the floor restores, so we
    call them conditional. This one compares the worst cases of the whole class, which the floor would change.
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
    With a bonus far too small for the noise, rare runs of UCB lose the best arm, and the claim may then be true.
    The paper's conclusion itself advises UCB under weak sparsity.
  ],
  lower-regret-when-strong: result => [
    SparseUCB pays for its round-robins
    first and saves on the bad arms later, while both policies pay alike for the good arms near the best.
    #given(result, gaps => for row in gaps [
      At $Delta_s$~=~#row.gap its regret over UCB's is #listed(row.ends.map(end => [#end.ratio at $T$~=~#end.t])).
    ])
    The paper calls the regret “much lower”. Our verdict asks only for a lower one, which depends on the horizon. That
    SparseUCB is “much closer to optimal”, read as half as far from the lower bound, is
    #values.claims.by-id.much-closer-to-optimal.verdict. A small bonus favours SparseUCB because a few runs of UCB then lose the best arm.
    We could not see the paper's curves, and do not conclude that they are wrong.
  ],
  theorem-1-solves-programme: _ => [
    @lower gives the cause and the repair. Formula (1) is exact whenever the paper's test calls sparsity strong, but
    the test calls some strong problems weak (@panels). The correction works in the paper's favour: strong sparsity,
    under which it proves SparseUCB optimal up to a constant, covers more problems than it claims.
  ],
  ahead-on-catalogue: result => [
    This is our test, and no claim of the paper's, which is motivated by large catalogues but simulates small ones.
    The paper gives the two counts, and the means are ours. They matter because Theorem~4's term in $R$
    grows with $d$ and as the weakest good mean falls: every arm is pulled until all $s$ good ones are active at once.
    #given(result, result => [
      On the first catalogue SparseUCB's slope is #result.ratio times UCB's#if result.side == "below" [, a gain of the kind that the paper
      promises, but one that repays the round-robins only at the rate of $log T$].
    ])
  ],
)

= The major findings <findings>

#if values.outcome.major == () [This run found none.]
#let finding(mark, row) = block(breakable: false, above: 1em, grid(
  columns: (1fr, 32%),
  column-gutter: 10pt,
  [*#mark#row.title.* #row.text

    #explained.at(row.id, default: _ => [])(values.findings.at(row.id, default: none))],
  figure(image(row.picture, width: 100%, alt: row.alt), caption: row.alt),
))
#for (number, row) in values.outcome.major.enumerate(start: 1) { finding([F#number. ], row) }

#given(values.claims.minor, rows => [
  *Smaller findings.* @minor lists the statements whose repair leaves the paper's conclusions standing. The workflow's
  table of claims gives the test and the evidence for each, and lists the typos.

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

= Made-up catalogues

#for row in values.outcome.caution { finding([], row) }
