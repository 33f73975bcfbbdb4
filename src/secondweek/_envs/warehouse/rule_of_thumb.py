"""The alternative solution's reasoning. It shares no test with the investigator, and suits only the made data."""

from functools import cache
from typing import Any

from .causes import UNSETTLED, Answer, Citation, Conclusion
from .figures import Period, Select, quoted
from .investigator import Ask, Question
from .model import Field, Model


class _Look:
    def __init__(self, model: Model, question: Question, ask: Ask) -> None:
        self.model, self.figure = model, question.figure
        self.table, self.week = model.tables[question.figure.table], question.period
        self.ask = cache(ask)
        self.before = Period(self.week.shifted(-2).start, self.week.start)

    def select(self) -> Select:
        return Select(self.model, self.table.name)

    def compared(self, by: Field | None) -> Answer:
        """For each segment: rows and total for the week, and for the average week before it."""
        select = self.select()
        amount = select.own(self.figure.measure) if self.figure.measure else "1"
        sums = [
            f"total(CASE WHEN {select.within(period)} THEN {what} END) / {weeks}"
            for period, weeks in ((self.week, 1), (self.before, 2))
            for what in ("1", amount)
        ]
        return self.ask(select.sql([select.label(by) if by else "'all'", *sums], (), 1))

    def found(self, cause: Any, table: str, answer: Answer, value: float, **place: Any) -> Conclusion:
        return Conclusion(cause, table, "", (Citation("for the week", value, answer.ref),), **place)


def by_rule_of_thumb(model: Model, question: Question, ask: Ask) -> Conclusion:
    look = _Look(model, question, ask)
    if found := _in_the_joins(look) or _in_the_days(look):
        return found
    compared = {field: look.compared(field) for field in question.breakdowns}
    for test in (_renamed, _one_unit, _every_unit, _mix, _one_segment):
        for field, answer in compared.items() or [(None, look.compared(None))]:
            if (field or test is _every_unit) and (found := test(look, field, answer)):
                return found
    whole = look.compared(None)
    _, rows, total, rows_before, _ = whole.rows[0]
    return look.found("noise" if 0.72 < rows / rows_before < 1.35 else UNSETTLED, look.table.name, whole, total)


def _in_the_joins(look: _Look) -> Conclusion | None:
    for (column,) in look.figure.joins or ():
        parent, key = look.table.references[column]
        used = f"SELECT {quoted(column)} FROM {quoted(look.table.name)}"
        counts = f"count(*) - count(DISTINCT {quoted(key)})"
        answer = look.ask(f"SELECT {counts} FROM {quoted(parent)} WHERE {quoted(key)} IN ({used})")
        if answer.rows[0][0]:
            return look.found("join_fanout", parent, answer, answer.rows[0][0])
    return None


def _in_the_days(look: _Look) -> Conclusion | None:
    select, name, measure = look.select(), look.table.name, look.figure.measure
    alike = select.own(measure) if measure else " || '|' || ".join(map(select.own, look.table.key))
    columns = [select.day, "count(*)", f"count(DISTINCT {alike})" if alike else "count(*)"]
    answer = look.ask(select.sql(columns, [select.within(look.week)], 1))
    days = {select.as_day(row[0]): row[1:] for row in answer.rows}
    for day in look.week.days:
        if day not in days:
            whole = look.compared(None)
            return look.found("late_partition", name, whole, whole.rows[0][1], days=Period.covering([day]))
        if days[day][0] >= 1.7 * days[day][1]:
            return look.found("duplicate_load", name, answer, days[day][0], days=Period.covering([day]))
    return None


def _volumes(answer: Answer) -> list[tuple[float, str, float]]:
    """Each segment's rows against those before, with its name and rows, from the least."""
    return sorted((rows / before, name, rows) for name, rows, _, before, _ in answer.rows if before)


def _prices(answer: Answer) -> list[tuple[float, str, float]]:
    """Each segment's average amount against that before, with its name and total, from the least."""
    return sorted((total / n / (was / m), name, total) for name, n, total, m, was in answer.rows if n and m)


def _renamed(look: _Look, field: Any, answer: Answer) -> Conclusion | None:
    for name, rows, _, rows_before, _ in answer.rows:
        if rows and not rows_before:
            return look.found("renamed_category", field.table, answer, rows, column=field.column, segment=name)
    return None


def _one_unit(look: _Look, field: Any, answer: Answer) -> Conclusion | None:
    leaps = [each for each in _prices(answer) if not 0.2 < each[0] < 5]
    steady = [each for each in _prices(answer) if 0.8 < each[0] < 1.25]
    if len(leaps) != 1 or len(steady) + 1 < len(answer.rows):
        return None
    _, name, total = leaps[0]
    return look.found("unit_change", look.table.name, answer, total, column=look.figure.measure, segment=name)


def _every_unit(look: _Look, field: Any, answer: Answer) -> Conclusion | None:
    """A change of unit lasts, so the week's last day has it."""
    if not look.figure.measure:
        return None
    select, last = look.select(), Period.covering([look.week.last])
    amount = select.own(look.figure.measure)
    sizes = look.ask(select.sql([f"avg(CASE WHEN {select.within(p)} THEN {amount} END)" for p in (last, look.before)]))
    now, before = sizes.rows[0]
    if 0.1 < now / before < 4:
        return None
    return look.found("unit_change", look.table.name, sizes, now, column=look.figure.measure, days=last)


def _mix(look: _Look, field: Any, answer: Answer) -> Conclusion | None:
    (least, *_), *_, (most, name, rows) = _volumes(answer)
    if least < 0.5 and most > 1.45:
        return look.found("mix_shift", field.table, answer, rows, column=field.column, segment=name)
    return None


def _one_segment(look: _Look, field: Any, answer: Answer) -> Conclusion | None:
    for changes in (_volumes(answer), _prices(answer)):
        moved = [each for each in changes if not 0.6 < each[0] < 1.6]
        steady = [each for each in changes if 0.82 < each[0] < 1.22]
        if len(moved) == 1 and len(steady) == len(changes) - 1:
            _, name, value = moved[0]
            return look.found("segment_change", field.table, answer, value, column=field.column, segment=name)
    return None
