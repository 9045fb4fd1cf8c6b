"""A real server's entities outlast it."""

from serving import AVATAR_DEF, ServingTest, asking, next_event

PERSISTENT = "<Flags> OWN_CLIENT </Flags> <Persistent> true </Persistent>"
STORED_DEF = AVATAR_DEF.replace("<Flags> OWN_CLIENT </Flags>", PERSISTENT)
GROWN_DEF = STORED_DEF.replace(
    "<story>", f"<rank> <Type> INT8 </Type> {PERSISTENT} <Default> 3 </Default> </rank> <story>")
TELLER = """
    import cellwright

    class Avatar(cellwright.Entity):
        def ask(self, callerID, text):
            self.client.answer(f"{self.story}/{getattr(self, 'rank', None)}")
            self.story = text
"""


class StoredPlayers(ServingTest):
    def exchange(self, definition, story):
        """Starts a server, swaps ann's story for this one, and stops the server under her."""
        files = {"defs/Avatar.def": definition, "entities/cell/Avatar.py": TELLER}
        server = self.serve(files={**files, **asking(repr(story))})
        client = self.join(server.ready["game"], "--name", "ann")
        [answer] = next_event(client, event="call", name="answer")["value"]
        self.shut_down(server)
        return answer

    def test_F35_a_new_persistent_property_has_its_default_beside_the_old_values(self):
        self.assertEqual(self.exchange(STORED_DEF, "first"), "/None")
        self.assertEqual(self.exchange(GROWN_DEF, "second"), "first/3")

    def test_a_player_with_no_persistent_property_is_not_stored(self):
        self.exchange(AVATAR_DEF, "first")
        self.assertEqual(self.exchange(STORED_DEF, "second"), "/None")


class LoadingAtStart(ServingTest):
    def test_a_base_script_can_choose_what_loads_at_start(self):
        files = {
            "defs/entities.xml": "<root> <Avatar/> <Rock/> <Guild/> </root>",
            "defs/Guild.def": """
                <root> <Properties> <name>
                    <Type> UNICODE </Type> <Flags> BASE </Flags> <Persistent> true </Persistent>
                </name> </Properties> </root>
            """,
            "entities/base/Guild.py": "import cellwright\nclass Guild(cellwright.Entity): pass",
            "entities/base/main.py": """
                import cellwright

                offered = []

                def onAutoLoadEntityCreate(type, id):
                    offered.append(type)
                    if len(offered) == 2:
                        cellwright.createEntityFromDBID(type, id)

                def onStart():
                    print("found", offered, [each.name for each in cellwright.entities.values()])
                    for name in [] if offered else ["owls", "larks"]:
                        cellwright.createEntity("Guild", name=name).writeToDB(None, True)
            """,
        }
        for found in ("found [] []", "found ['Guild', 'Guild'] ['larks']"):
            server = self.serve(files=files)
            self.shut_down(server)
            self.assertIn(found, server.stderr)
