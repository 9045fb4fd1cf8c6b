<root>
    <!-- The demo town -->
    <Visitor/>    <!-- a player -->
    <Walker/>     <!-- moved by the server -->
    <HouseDoor/>  <!-- opened by players -->
    <Spawner/>
    <Sentry/>    <!-- server-only: it has nothing that a client could see -->
    <Lantern/>    <!-- client-only: its only script is a client's -->
</root>
