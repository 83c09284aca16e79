#import "style.typ": *
#let panels = values.panels

= The paper's experiments

@gaps and @sizes repeat the paper's Section~6 up to $T$~=~#listed(panels.figure-horizons). We could not compare
them with the authors' curves, only with their sentences. @panels follows those problems to
$T$~=~#listed(panels.horizons) in a study of its own. There SparseUCB overtakes UCB on #panels.overtaken of the
#panels.count#if panels.overtaken != "0" [, so which policy looks better depends on where a plot stops].

#given(values.scaling, scaling => [
  The paper's headline, that regret scales with $s$ and not with $d$, is limited by its first footnote to the
  leading term in $T$. With $s$ fixed and $d$ growing, the exponent in $d$ of SparseUCB's slope is
  #scaling.leading, and that of UCB's is #scaling.ucb. The claim does not cover the whole regret, whose exponent
  for SparseUCB is #scaling.whole at $T$~=~#scaling.horizon.
])

#figure(
  ruled(
    (auto,) * 8,
    (
      [Problem], [Sparsity], [Theorem~1\ as printed], [Theorem~1\ corrected], [Lai and\ Robbins],
      [Slope of\ UCB], [Slope of\ SparseUCB], [SparseUCB overtakes\ between rounds],
    ),
    panels.rows.map(row => (
      row.name, row.regimes.join(" → "), row.printed, row.bound, row.lai-robbins,
      row.ucb, row.sparse, row.crossover,
    )),
    words: 2,
  ),
  caption: [
    Constants in front of $log T$: three lower bounds, and the slopes of #listed(panels.runs) runs with
    $sigma$~=~#listed(panels.sigmas). An arrow leads from the regime by the paper's test to the regime by its
    linear program, where they differ.
  ],
) <panels>

#figure(
  image("figure3.pdf", width: 84%, alt: "Regret of UCB and SparseUCB against time, at each gap."),
  caption: [
    Regret as the gap $Delta_s$ varies, in linear time (above) and logarithmic time (below). The dotted
    lower bound binds only in the limit.
  ],
  placement: auto,
) <gaps>

#figure(
  image("figure4.pdf", width: 84%, alt: "Regret of UCB and SparseUCB against time, at each s."),
  caption: [Regret as the number $s$ of good arms varies, drawn as in @gaps.],
  placement: auto,
) <sizes>

#let verdict(id) = values.claims.by-id.at(id).verdict

*The variants of Section~5.2.* The paper sketches three kinds of variant without defining them, so the rules that we played
are our reading. The claim that $"UCB"2$, improved UCB, explore-then-commit or MOSS can replace UCB in the last phase is
#verdict("other-inner-rules") at one horizon, which says nothing of rates. With a known horizon, the stated
dependence on the gaps is #verdict("known-horizon"), and the worst-case rate is #verdict("known-horizon-minimax") (@findings).
The slope claimed for the variant with KL-UCB is #verdict("kl-variant") once a stray factor $Delta_i$ is removed from its formula.
That adaptive sampling improves on the round-robins is #verdict("adaptive-helps-constant"), and that it leaves the leading
term alone is #verdict("adaptive-keeps-slope").
