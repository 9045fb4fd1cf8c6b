"""Saves outlive the server, and its definitions."""

from serving import ServingTest, wait_for_log

MAIN = """
    import cellwright

    async def onStart(space):
        if not await cellwright.listSaves():
            first, second = (cellwright.spawn("Rock", (x, 0, 0), heft=300, kind=7) for x in (1, 2))
            first.friend = second
            await cellwright.saveSpace("quarry")
            print("saved")
            return
        await cellwright.loadSpace("quarry")
        first, second = cellwright.find(type="Rock")
        print("loaded", first.weight, first.colour, first.friend is second)
"""


def rock(**types):
    flags = "<Flags> CELL_PRIVATE </Flags>"
    properties = "".join(f"<{name}> {text} {flags} </{name}>" for name, text in types.items())
    definition = f"<root> <Properties> {properties} </Properties> </root>"
    return {"defs/Rock.def": definition, "entities/cell/main.py": MAIN}


class Saves(ServingTest):
    def run_until(self, text, files):
        server = self.serve(files=files)
        wait_for_log(server, text)
        self.shut_down(server)

    def test_properties_migrate_and_a_change_that_loses_data_is_refused(self):
        friend, renamed = "<Type> MAILBOX </Type>", "<RenamedFrom> heft </RenamedFrom>"
        short = "<Type> INT16 </Type>"
        self.run_until("saved", rock(heft=short, kind=short, friend=friend))
        colour = "<Type> UNICODE </Type> <Default> grey </Default>"
        self.run_until(
            "cannot load 'quarry': Rock.weight of entity 1 would lose data",
            rock(friend=friend, weight=f"<Type> INT8 </Type> {renamed}"))
        self.run_until(
            "it holds entities of the type Rock, which the cell no longer has",
            {"defs/entities.xml": "<root> <Avatar/> </root>", "entities/cell/main.py": MAIN})
        self.run_until(
            "loaded 300 grey True",
            rock(friend=friend, colour=colour, weight=f"<Type> INT64 </Type> {renamed}"))
