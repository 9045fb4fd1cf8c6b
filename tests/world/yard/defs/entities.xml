<root>
    <Bell/>     <!-- no stock parent: records what it is told -->
    <Barrel/>   <!-- no stock parent: has a health of its own -->
    <Sign/>     <!-- declares properties with the layer's names -->
    <Gate/>     <!-- a stock door's subclass -->
    <Listener/>
    <Sentry/>   <!-- a stock monster's subclass, with its own onThink -->
    <Imp/>      <!-- the same, but it calls super() everywhere -->
    <Tripwire/> <!-- no stock parent: has an onTouch, and sets up no body -->
    <Guest/>    <!-- no stock parent and no script: a player with a health -->
</root>
