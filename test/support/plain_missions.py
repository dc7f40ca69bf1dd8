"""Random plain missions for a `Floor`, and the judge of its log."""

GUARDS = [
    "<Fallback><Charged/><Charge/></Fallback>",
    '<Fallback><ScriptCondition code="!@alarm"/>'
    '<Sequence><Drive target="exit"/><Say/><Script code="@alarm := false"/></Sequence></Fallback>',
]
HANDLERS = ['<Drive target="exit"/>', '<Sequence><Drive target="dock"/><Say/></Sequence>', "<Say/>"]
STEPS = ['Sleep msec="2000"', 'Ask question="Well?"', "Work", "Say"]


class Mission:
    """Each step's name says where it belongs: at the target of the drive before it."""

    def __init__(self, chance):
        self.chance = chance
        self.subtrees = ""
        parts, is_loaded = [], False
        for _ in range(chance.randint(1, 4)):
            place = chance.choice("abcd")
            steps = chance.choices(STEPS, k=chance.randint(0, 2))
            if chance.random() < 0.7:
                steps.insert(chance.randint(0, len(steps)), "Release" if is_loaded else "Grasp")
                is_loaded = not is_loaded
            steps = [f'<{step} name="{step.split()[0]} for {place}"/>' for step in steps]
            if steps and chance.random() < 0.25:
                parts.append(f'<At target="{place}">{self.nested(steps)}</At>')
            else:
                parts += [f'<Drive target="{place}"/>', *steps]
        self.body = self.nested(parts)
        if chance.random() < 0.3 and not is_loaded:
            self.body = self.wrapped(f'<ForEach items="1;2">{self.body}</ForEach>')

    def nested(self, parts):
        if len(parts) > 1:
            cut = self.chance.randint(1, len(parts) - 1)
            kind = self.chance.choice(["Sequence", "SequenceWithMemory", "AsyncSequence"])
            parts = [f"<{kind}>{self.nested(parts[:cut])}{self.nested(parts[cut:])}</{kind}>"]
        return self.wrapped(parts[0])

    def wrapped(self, part):
        guard, handler = self.chance.choice(GUARDS), self.chance.choice(HANDLERS)
        kind = self.chance.randrange(12)
        if kind == 0:
            name = f"T{len(self.subtrees)}"
            self.subtrees += f'<BehaviorTree ID="{name}">{part}</BehaviorTree>'
            return f'<SubTree ID="{name}"/>'
        wrappings = {
            1: f"<SuspendingSequence>{guard}{part}</SuspendingSequence>",
            2: f"<ReactiveSequence>{guard}{part}</ReactiveSequence>",
            3: f'<OnEvent event="call">{part}{handler}</OnEvent>',
            4: '<StateMachine transitions="work -> Charge on call; Charge -> work on SUCCESS;'
            'work -> SUCCESS on SUCCESS">'
            f'<Sequence name="work">{part}</Sequence><Charge/></StateMachine>',
        }
        return wrappings.get(kind, part)


def judge(log, seed, seen):
    taken_at = None
    for line in log:
        if line.startswith(("putback", "taken by hand")):
            assert line in (f"putback at {taken_at}", "taken by hand"), seed
            taken_at = None
        elif " for " in line:
            step, _, place, _, at = line.split()
            if step == "grasp":
                taken_at = taken_at or at
            if step == "release" and at != place:
                # Work that starts over puts its load back where it was taken.
                assert at == taken_at, seed
                seen["put back"] += 1
            else:
                assert at == place, seed
            if step == "release":
                taken_at = None
