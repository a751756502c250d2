"""Rows of the `growth` suite on sequence diagrams and Live Sequence Charts, alone and as properties of a model."""

from random import Random

from growth_statecharts import xmi
from measure import Cost
from trials import Files, each, rows_on, states

PARTIES = 6
OBJECTS = "external object user\nobject " + each(PARTIES, lambda i: f"p{i}", ", ") + "\n"


def relay(size: int) -> list[tuple[int, int]]:
    """The sender and the receiver of each message. Whoever got one sends the next."""
    random = Random(2)
    holders = [0]
    for _ in range(size):
        holders.append((holders[-1] + random.randrange(1, PARTIES)) % PARTIES)
    return list(zip(holders, holders[1:]))


def arrows(size: int) -> list[str]:
    """As PlantUML and charts both write them."""
    return [f"p{sender} -> p{receiver} : m{i}" for i, (sender, receiver) in enumerate(relay(size))]


def diagram(*lines: str) -> Files:
    return {"m.puml": "\n".join(["@startuml", *lines, "@enduml\n"])}


def long_diagram(size: int) -> Files:
    return diagram("actor user", "user -> p0 : start", *arrows(size), f"p{relay(size)[-1][1]} -> user : done")


def timed_diagram(size: int) -> Files:
    return diagram(*(arrow + " {1..5 ms}" for arrow in arrows(size)))


def wide_diagram(size: int) -> Files:
    return diagram(each(size, lambda i: f"p{i} -> p{i + 1} : call{i}"),
                   each(size, lambda i: f"p{size - i} -> p{size - i - 1} : reply{i}"))


def options(size: int) -> Files:
    return diagram(each(size, lambda i: f"opt\nA -> B : m{i}\nend"))


def alternatives(size: int) -> Files:
    return diagram("actor user", each(size, lambda i: f"""user -> A : ask{i}
alt
A -> B : get{i}
B -> A : got{i}
else
A -> B : put{i}
B -> A : done{i}
end
A -> user : tell{i}"""))


def loops(size: int) -> Files:
    return diagram(each(size, lambda i: f"loop\nA -> B : m{i}\nB -> A : r{i}\nend\nA -> B : stop{i}\nB -> A : ok{i}"))


def interaction(size: int) -> Files:
    def end(name: str, party: int) -> str:
        return f'<fragment xmi:type="uml:MessageOccurrenceSpecification" xmi:id="{name}" covered="p{party}"/>'

    messages = "\n".join(f'{end(f"s{i}", sender)}{end(f"r{i}", receiver)}'
                         f'<message xmi:id="m{i}" name="m{i}" sendEvent="s{i}" receiveEvent="r{i}"/>'
                         for i, (sender, receiver) in enumerate(relay(size)))
    lifelines = each(PARTIES, lambda i: f'<lifeline xmi:id="p{i}" name="p{i}"/>')
    return xmi(f'<packagedElement xmi:type="uml:Interaction" xmi:id="I" name="main">{lifelines}{messages}</packagedElement>')


def universal(number: int, prechart: str, *main: str) -> str:
    return "\n".join([f"universal U{number} {{ prechart {{ {prechart} }} main {{", *main, "} }"])


def services(size: int) -> Files:
    """Independent charts, with inputs and a log that use each once."""
    charts = each(size, lambda i: universal(i, f"user -> p0: ask{i}", f"p0 -> p1: get{i}", f"p1 -> p0: got{i}",
                                            f"p0 -> user: tell{i}"))
    return {"m.lsc": OBJECTS + charts, "inputs": each(size, lambda i: f"ask{i}"),
            "m.log": each(size, lambda i: f"input ask{i}\noutput tell{i}")}


def many_inputs(size: int) -> Files:
    return {**services(10), "inputs": each(size, lambda i: f"ask{i % 10}")}


def chained_charts(size: int) -> Files:
    messages = ["user -> p0: start", *arrows(size)]
    return {"m.lsc": OBJECTS + each(size, lambda i: universal(i, *messages[i:i + 2]))}


def long_chart(size: int) -> Files:
    return {"m.lsc": OBJECTS + universal(0, "user -> p0: start", *arrows(size))}


def model_and_scenarios(size: int) -> Files:
    def process(party: int) -> str:
        steps = [f"m{i}!0" if ends[0] == party else f"m{i}?_" for i, ends in enumerate(relay(size)) if party in ends]
        return f"active proctype p{party}() {{\n" + ";\n".join(["skip", *steps]) + "\n}"

    return {"m.pml": each(size, lambda i: f"chan m{i} = [0] of {{ bit }};") + "\n" + each(PARTIES, process),
            "m.lsc": OBJECTS + universal(0, *arrows(size)), **diagram(*arrows(size))}


def transitions(cost: Cost) -> int:
    """From each `opt`, the next message may be that of any later one."""
    return int(cost.report["properties"][0]["transitions"])


ROWS = [
    *rows_on("plantuml {}: many messages", long_diagram, 100, "messages", "info m.puml", "check m.puml",
             "simulate m.puml --format svg --steps SIZE0", "testgen m.puml --out tests"),
    *rows_on("plantuml {}: many lifelines", wide_diagram, 20, "lifelines", "check m.puml"),
    *rows_on("plantuml {}: many options", options, 30, "transitions", "check m.puml --json", job=transitions),
    *rows_on("plantuml {}: many alternatives", alternatives, 20, "alternatives", "check m.puml", "explore m.puml"),
    *rows_on("plantuml {}: many alternatives", alternatives, 5, "alternatives", "testgen m.puml --out tests"),
    *rows_on("plantuml {}: many loops", loops, 10, "loops", "check m.puml"),
    *rows_on("plantuml {}: many time constraints", timed_diagram, 5, "states", "check m.puml --json", job=states),
    *rows_on("uml {}: an interaction of many messages", interaction, 100, "messages", "check m.uml"),
    *rows_on("lsc {}: many charts", services, 20, "charts", "info m.lsc", "check m.lsc", "simulate m.lsc --inputs inputs",
             "export m.lsc -o m.svg", "verdict m.lsc m.log"),
    *rows_on("lsc {}: many inputs", many_inputs, 200, "inputs", "simulate m.lsc --inputs inputs"),
    *rows_on("lsc {}: a long super-step", chained_charts, 20, "charts", "check m.lsc"),
    *rows_on("lsc {}: a long chart", long_chart, 30, "messages", "check m.lsc", "simulate m.lsc --events start"),
    *rows_on("promela {}: a long scenario", model_and_scenarios, 20, "messages", "check m.pml --against m.puml",
             "check m.pml --against m.lsc"),
]
