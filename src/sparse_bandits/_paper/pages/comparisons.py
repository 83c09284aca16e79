"""Tables that set policies side by side. Each names its horizon and baseline, and marks winners."""

from collections.abc import Iterable
from html import escape

import pandas as pd

from sparse_bandits._common.text import horizon_text
from sparse_bandits._paper.pages import figure_blocks
from sparse_bandits._plots.numbers import with_interval
from sparse_bandits._report import markup, summaries
from sparse_bandits._report.site import Site
from sparse_bandits._report.summaries import WINNER
from sparse_bandits._studies.estimates import rank_policies
from sparse_bandits._studies.results import Results
from sparse_bandits._studies.standings import ABLATION, ABLATION_FIGURE, in_rows

PAPER_POLICIES = ("ucb", "sparse-ucb")
LEAST = f"{WINNER} marks the least on each problem, oracles aside."
BEATS = f"{WINNER} marks a policy that beats its baseline: the interval lies under 1."


def paper_figure(site: Site, study: str) -> str:
    """Figure 3 or 4, who wins in it, and who would have."""
    if study not in site.plain:
        return f"<p>This run leaves out the study {study}.</p>"
    results = site.results([study])
    tables = within_study(results, study) + strongest_rival(site, results, study)
    return figure_blocks.of_paper(site, study) + tables


def within_study(results: Results, study: str) -> str:
    table = summaries.over_best_summary(results, study)
    if table is None:
        table = summaries.regret_summary(results.regret[results.regret.study == study])
        return markup.table(
            table, "Mean regret at each horizon T, with its 95% interval.", "Problem"
        )
    caption = (
        "Mean regret at each horizon T, with its 95% interval, and under it the ratio to the best "
        f"of the study's policies, paired by run. {WINNER} marks the best, oracles aside, and any "
        "that is tied with it: the ratio's interval reaches 1."
    )
    return markup.table(table, caption, by="Problem")


def strongest_rival(site: Site, results: Results, study: str) -> str:
    """The leaderboard's best on the study's problems, unless the study plays them itself."""
    if "standings" not in site.tables:
        return ""
    own, standings = results.regret[results.regret.study == study], site.table("standings")
    standings = standings[standings.problem.isin(own.problem)]
    if set(standings.policy[standings.standing == "best"]) <= set(own.policy):
        return ""
    return _winners(standings, own.policy.unique(), "The strongest rival, from the leaderboard.")


def advice(site: Site) -> str:
    if "outcome" not in site.tables:
        return ""
    texts = site.table("outcome").query("kind == 'advice'").text
    return "".join(f'<p class="advice">{escape(text)}</p>' for text in texts)


def winners(site: Site) -> str:
    if "standings" not in site.tables:
        return ""
    return _winners(site.table("standings"), PAPER_POLICIES, "The winner on each problem.")


def standings(site: Site) -> str:
    if "standings" not in site.tables:
        return ""
    tables = summaries.standings_summaries(site.table("standings"), site.table("cpu_time"))
    return "".join(markup.folded(title, markup.table(table)) for title, table in tables.items())


def cpu_time(site: Site) -> str:
    if "cpu_time" not in site.tables:
        return ""
    times, order = site.table("cpu_time"), in_rows(site.table("standings")).policy.unique()
    texts = times.assign(text=times.seconds.map(summaries.milliseconds))
    caption = "Milliseconds a run, to the horizon at which each problem is ranked."
    return markup.table(summaries.by_problem(texts, list(order)), caption)


def least(site: Site, name: str, estimate: str | None, what: str) -> str:
    """An estimate of an evidence table, of which less is better."""
    if name not in site.tables:
        return ""
    table, board = site.table(name), site.table("standings") if "standings" in site.tables else None
    oracles = set() if board is None else set(board.policy[board.standing == "oracle"])
    values = table[estimate or "mean"].mask(table.policy.isin(oracles))
    wins = values == values.groupby(table.problem).transform("min")
    return _by_problem(table, estimate, wins, rank_policies(table), f"{what}{_at(table)}. {LEAST}")


def over_baseline(site: Site, name: str, estimate: str, what: str) -> str:
    """A ratio of an evidence table, in which each policy has a baseline of its own."""
    if name not in site.tables:
        return ""
    table = site.table(name).dropna(subset=estimate)
    wins, order = table[f"{estimate}_high"] < 1, list(table.policy.unique())
    return _by_problem(table, estimate, wins, order, f"{what}{_at(table)}. {BEATS}")


def estimates(site: Site, name: str, estimate: str, what: str) -> str:
    """One that ranks nobody."""
    if name not in site.tables:
        return ""
    table = site.table(name)
    wins, order = pd.Series(False, table.index), list(table.policy.unique())
    return _by_problem(table, estimate, wins, order, f"{what}{_at(table)}.")


def ablation(site: Site) -> str:
    from sparse_bandits._paper.figures.ablation import CAPTION  # Matplotlib is slow to import

    if ABLATION_FIGURE not in site.figures or ABLATION_FIGURE in site.plain:
        return f"<p>No study of this run's leaderboard has all of {', '.join(ABLATION)}.</p>"
    figure = figure_blocks.block(
        site, ABLATION_FIGURE, "The ablation", CAPTION, tables=["ablation"]
    )
    table = site.table("ablation")
    steps = table.assign(policy=table.policy + " over " + table.baseline)
    ratios = summaries.regret_summary(steps, wins=table.high < 1)
    return figure + markup.table(ratios, f"The ratio at each horizon T. {BEATS}", by="Problem")


def _winners(standings: pd.DataFrame, policies: Iterable[str], title: str) -> str:
    caption = (
        f"{title} The best has the least mean regret at the horizon T among all that were played "
        "there, oracles aside. Ratios to it are paired, on the leaderboard's own runs."
    )
    return markup.table(summaries.winners_summary(standings, policies), caption, cards=True)


def _by_problem(
    table: pd.DataFrame,
    estimate: str | None,
    wins: "pd.Series[bool]",
    order: list[str],
    caption: str,
) -> str:
    texts = table.assign(text=summaries.marked(with_interval(table, estimate), wins))
    return markup.table(summaries.by_problem(texts, order), caption) if len(table) else ""


def _at(table: pd.DataFrame) -> str:
    horizons = sorted(set(table.t if "t" in table else table.horizon))
    return f", at T = {' or '.join(horizon_text(int(t)) for t in horizons)}"
