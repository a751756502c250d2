"""Rows of the `growth` suite on SCXML, UML state machines and Rhapsody."""

from dataclasses import dataclass
from random import Random
from typing import Iterable, Sequence

from trials import Files, each, rows_on, states


@dataclass
class Edge:
    source: int
    target: int
    event: str
    delay: int = 0  # If not zero, it waits this many milliseconds, and not for the event.
    guard: str = ""
    value: int = 0  # For the variable x.
    output: str = ""


def maze(size: int, timed: bool = False) -> list[Edge]:
    """Each state has a transition to the next, and two guarded ones to any other."""
    random = Random(1)
    edges = []
    for state in range(size):
        first, second = random.sample(range(size // 5), 2)
        delay = 10 * random.randint(1, 50) if timed else 0
        edges += [Edge(state, (state + 1) % size, f"e{first}", delay, value=state % 3, output=f"o{first}"),
                  Edge(state, random.randrange(size), f"e{second}", guard="x == 0", value=1),
                  Edge(state, random.randrange(size), f"e{second}", guard="x != 0", output=f"o{second}")]
    return edges


def scxml(body: str, variables: Iterable[str] = ("x",)) -> Files:
    data = "".join(f'<data id="{name}" expr="0"/>' for name in variables)
    return {"m.scxml": '<scxml xmlns="http://www.w3.org/2005/07/scxml" version="1.0" datamodel="ecmascript">\n'
                       f"<datamodel>{data}</datamodel>\n{body}\n</scxml>\n"}


def scxml_states(size: int, timed: bool = False) -> list[str]:
    bodies = [""] * size
    for edge in maze(size, timed):
        event = f"late{edge.source}" if edge.delay else edge.event
        if edge.delay:
            bodies[edge.source] += (f'<onentry><send id="{event}" event="{event}" delay="{edge.delay}ms"/></onentry>'
                                    f'<onexit><cancel sendid="{event}"/></onexit>\n')
        guard = edge.guard and f' cond="{edge.guard}"'
        send = edge.output and f'<send event="{edge.output}" target="#_parent"/>'
        bodies[edge.source] += (f'<transition event="{event}"{guard} target="s{edge.target}">'
                                f'<assign location="x" expr="{edge.value}"/>{send}</transition>\n')
    return [f'<state id="s{state}">\n{body}</state>\n' for state, body in enumerate(bodies)]


def flat_scxml(size: int) -> Files:
    """With an edited version, and a log of ten rounds through all states."""
    files = scxml("".join(scxml_states(size)))
    log = "".join(f"input {edge.event}\noutput {edge.output}\n" for edge in maze(size)[::3])
    return {**files, "new.scxml": files["m.scxml"].replace('expr="2"', 'expr="0"', 1), "m.log": 10 * log}


def timed_scxml(size: int) -> Files:
    return scxml("".join(scxml_states(size, timed=True)))


def nested_scxml(size: int) -> Files:
    """Five states to a parent, under a deep history."""
    parts = scxml_states(size)
    level = 0
    while len(parts) > 5:
        parts = [f'<state id="g{level}_{i}"><transition event="reset{level}" target="g{level}_0"/>\n'
                 f'{"".join(parts[i:i + 5])}</state>\n' for i in range(0, len(parts), 5)]
        level += 1
    return scxml('<state id="on"><history id="last" type="deep"><transition target="s0"/></history>'
                 f'<transition event="pause" target="off"/>{"".join(parts)}</state>'
                 '<state id="off"><transition event="pause" target="last"/></state>')


def regions(size: int) -> Files:
    def region(i: int) -> str:
        inside = each(4, lambda k: f'<state id="s{i}_{k}"><transition event="tick" target="s{i}_{(k + 1) % 4}"/>'
                                   f'<transition event="reset" target="s{i}_0"/></state>')
        return f'<state id="r{i}">{inside}</state>'

    return scxml(f'<parallel id="all">{each(size, region)}</parallel>')


def variables(size: int) -> Files:
    return scxml(each(size, lambda i: f"""<state id="s{i}">
<transition event="set" cond="_event.data.v &gt; {i}" target="s{(i + 1) % size}"><assign location="v{i}" expr="1"/></transition>
<transition event="get" cond="v{i} == 0"><send event="low" target="#_parent"/></transition>
</state>"""), (f"v{i}" for i in range(size)))


def xmi(body: str) -> Files:
    return {"m.uml": f"""<uml:Model xmi:version="20131001" xmlns:xmi="http://www.omg.org/spec/XMI/20131001"
  xmlns:uml="http://www.eclipse.org/uml2/5.0.0/UML" xmi:id="model" name="M">
<packagedElement xmi:type="uml:PrimitiveType" xmi:id="Integer" name="Integer"/>
{body}
</uml:Model>
"""}


def uml_class(name: str, edges: Sequence[Edge]) -> str:
    def transition(edge: Edge) -> str:
        guard = edge.guard and ('<guard xmi:type="uml:Constraint"><specification xmi:type="uml:OpaqueExpression">'
                                f"<body>{edge.guard}</body></specification></guard>")
        send = edge.output and f"send {edge.output};"
        return (f'<transition source="{name}.{edge.source}" target="{name}.{edge.target}">'
                f'<trigger event="on.{edge.delay or edge.event}"/>{guard}'
                f'<effect xmi:type="uml:OpaqueBehavior"><body>x = {edge.value}; {send}</body></effect></transition>\n')

    vertices = each(edges[-1].source + 1, lambda i: f'<subvertex xmi:type="uml:State" xmi:id="{name}.{i}" name="s{i}"/>')
    return f"""<packagedElement xmi:type="uml:Class" xmi:id="{name}" name="{name}" classifierBehavior="{name}.machine">
<ownedAttribute xmi:id="{name}.x" name="x" type="Integer"><defaultValue xmi:type="uml:LiteralInteger" value="0"/></ownedAttribute>
<ownedBehavior xmi:type="uml:StateMachine" xmi:id="{name}.machine" name="{name}"><region>
<subvertex xmi:type="uml:Pseudostate" xmi:id="{name}.initial"/><transition source="{name}.initial" target="{name}.0"/>
{vertices}
{"".join(map(transition, edges))}</region></ownedBehavior></packagedElement>"""


def uml(*machines: Sequence[Edge]) -> Files:
    edges = [edge for machine in machines for edge in machine]
    signals = [f'<packagedElement xmi:type="uml:Signal" xmi:id="{name}" name="{name}"/>'
               f'<packagedElement xmi:type="uml:SignalEvent" xmi:id="on.{name}" signal="{name}"/>'
               for name in sorted({name for edge in edges for name in (edge.event, edge.output) if name})]
    delays = [f'<packagedElement xmi:type="uml:TimeEvent" xmi:id="on.{delay}" isRelative="true">'
              f'<when><expr xmi:type="uml:LiteralString" value="{delay}ms"/></when></packagedElement>'
              for delay in sorted({edge.delay for edge in edges if edge.delay})]
    return xmi("\n".join(signals + delays + [uml_class(f"C{i}", machine) for i, machine in enumerate(machines)]))


def ring(size: int) -> Files:
    """Machines that pass a token round, and a scenario for them."""
    first = [Edge(0, 1, "start", output="t1"), Edge(1, 0, "t0", output="done")]
    others = ([Edge(k, 1 - k, f"t{i}", output=f"t{(i + 1) % size}") for k in (0, 1)] for i in range(1, size))
    return {**uml(first, *others), "m.lsc": "external object user\nobject system\n"
            "universal Served { prechart { user -> system: start } main { system -> user: done } }\n"}


def rhapsody(size: int) -> Files:
    def listed(name: str, members: Sequence[str]) -> str:
        return f"- {name} = {{ IRPYRawContainer - size = {len(members)}; - value =\n" + "\n".join(members) + "}\n"

    edges = maze(size)
    transitions = listed("Transitions", ["{ ITransition - _ofState = GUID root; - _itsTarget = GUID s0; }"] + [
        f"{{ ITransition - _itsSource = GUID s{edge.source}; - _itsTarget = GUID s{edge.target}; - _itsLabel = {{ ILabel "
        f'- _itsTrigger = {{ IInterfaceItemTrigger - _body = "{edge.event}"; }} '
        f'- _itsGuard = {{ IGuard - _body = "{edge.guard}"; }} '
        f'- _itsAction = {{ IAction - _body = "setX({edge.value});"; }} }} }}' for edge in edges])
    vertices = listed("States", ["{ IState - _id = GUID root; - _parent = ; }"] + [
        f'{{ IState - _id = GUID s{i}; - _name = "s{i}"; - _parent = GUID root; }}' for i in range(size)])
    zero = listed("ValueSpecifications", ['{ ILiteralSpecification - _value = "0"; }'])
    members = (listed("Attrs", [f'{{ IAttribute - _name = "x"; - _typeOf = {{ IHandle - _name = "int"; }} {zero} }}'])
               + listed("StateCharts", [f"{{ IStateChart {transitions} {vertices} }}"]))
    classes = listed("Classes", [f'{{ IClass - _name = "C"; {members} }}'])
    events = listed("Events", [f'{{ IEvent - _name = "{name}"; }}' for name in sorted({edge.event for edge in edges})])
    return {"m.sbs": f"I-Logix-RPY-Archive version 8.7.1 C++ 1\n{{ ISubsystem {classes} {events} }}\n"}


ROWS = [
    *rows_on("scxml {}: many states", flat_scxml, 100, "states drawn", "info m.scxml", "check m.scxml", "explore m.scxml",
             "simulate m.scxml --steps SIZE0", "explore m.scxml --reach In('s7') && replay .trawl/1-m/trace-1-1.json",
             "export m.scxml --format chart-dot", "export m.scxml --format mealy", "diff m.scxml new.scxml",
             "verdict m.scxml m.log"),
    *rows_on("scxml {}: many states", flat_scxml, 20, "states drawn", "testgen m.scxml --out tests"),
    *rows_on("scxml {}: many timers", timed_scxml, 10, "timers", "check m.scxml"),
    *rows_on("scxml {}: nested states with history", nested_scxml, 20, "states", "check m.scxml --json", job=states),
    *rows_on("scxml {}: many regions", regions, 20, "regions", "check m.scxml"),
    *rows_on("scxml {}: many variables", variables, 50, "variables", "check m.scxml"),
    *rows_on("uml {}: many states", lambda size: uml(maze(size)), 100, "states drawn", "info m.uml", "check m.uml"),
    *rows_on("uml {}: many timers", lambda size: uml(maze(size, timed=True)), 20, "timers", "check m.uml"),
    *rows_on("uml {}: many machines", ring, 20, "machines", "check m.uml", "check m.uml --against m.lsc", "project m.uml C1"),
    *rows_on("rhapsody {}: many states", rhapsody, 100, "states drawn", "info m.sbs", "check m.sbs"),
]
