/* Entities and their resources, through the public header. */
#include "client/api/arguments.h"
#include "client/api/client.h"
#include "client/resource/resources.h"

static cw_replica *find(const cw_client *client, int32_t id) {
    return cw_manager_find(&client->manager, id);
}

uint32_t cw_client_count(const cw_client *client, cw_entity_list list) {
    return (unsigned)list < CW_LIST_COUNT ? client->manager.lists[list].count : 0;
}

int32_t cw_client_entity_at(const cw_client *client, cw_entity_list list, uint32_t index) {
    return index < cw_client_count(client, list) ? client->manager.lists[list].items[index]->id : 0;
}

int32_t cw_client_player(const cw_client *client) {
    return client->manager.player.id;
}

bool cw_client_entity_info(const cw_client *client, int32_t id, cw_entity_info *info) {
    const cw_replica *replica = find(client, id);
    if (replica) {
        *info = (cw_entity_info){.type = replica->type->name,
                                 .classname = replica->placed ? replica->placed->classname : NULL,
                                 .list = replica->list,
                                 .space = client->manager.player.space,
                                 .is_player = id == client->manager.player.id,
                                 .is_client_only = id < 0};
    }
    return replica != NULL;
}

cw_pose cw_pose_of_motion(const cw_motion *motion) {
    return (cw_pose){.position = {motion->position.x, motion->position.y, motion->position.z},
                     .velocity = {motion->velocity.x, motion->velocity.y, motion->velocity.z},
                     .roll = motion->direction.roll,
                     .pitch = motion->direction.pitch,
                     .yaw = motion->direction.yaw,
                     .vehicle = (int32_t)motion->vehicle};
}

bool cw_client_pose(const cw_client *client, int32_t id, cw_pose *pose) {
    const cw_replica *replica = find(client, id);
    if (replica) {
        cw_motion motion = cw_manager_shown_motion(&client->manager, replica);
        *pose = cw_pose_of_motion(&motion);
    }
    return replica != NULL;
}

bool cw_client_latest_pose(const cw_client *client, int32_t id, cw_pose *pose) {
    const cw_replica *replica = find(client, id);
    if (replica) {
        cw_motion motion = cw_manager_latest_motion(&client->manager, replica);
        *pose = cw_pose_of_motion(&motion);
    }
    return replica != NULL;
}

cw_data cw_client_property(const cw_client *client, int32_t id, const char *name) {
    const cw_replica *replica = find(client, id);
    uint32_t slot = replica ? cw_slot_named(replica->type, name) : CW_NOT_ON_WIRE;
    if (slot == CW_NOT_ON_WIRE) {
        return (cw_data){0};
    }
    return (cw_data){&replica->slots[slot].value, cw_slot_property(replica->type, slot)->type};
}

const char *cw_client_property_name(const cw_client *client, int32_t id, uint32_t index) {
    const cw_replica *replica = find(client, id);
    bool is_there = replica && index < cw_slot_count(replica->type);
    return is_there ? cw_slot_property(replica->type, index)->name : NULL;
}

/* ---- Client-only entities ---- */

const cw_entity_type *cw_client_only_type(cw_client *client, const char *name) {
    const cw_entity_type *type = cw_find_type(client->manager.schema, name);
    if (!type) {
        cw_fail(&client->error, "there is no entity type %s", name);
    } else if (!cw_is_client_only(type)) {
        cw_fail(&client->error, "%s is not client-only: only the server can create one", name);
        return NULL;
    }
    return type;
}

static cw_replica *find_client_only(cw_client *client, int32_t id) {
    cw_replica *replica = id < 0 ? find(client, id) : NULL;
    if (!replica) {
        cw_fail(&client->error, "there is no client-only entity %d", id);
    }
    return replica;
}

/* Gives name, value, name, value with each name replaced by its slot, or None. */
static cw_value convert_properties(cw_client *client, const cw_entity_type *type,
                                   const cw_arguments *properties) {
    const cw_value *given = cw_arguments_list(properties, &client->error);
    cw_value pairs = given ? cw_value_of_items(CW_VALUE_LIST, given->count) : (cw_value){0};
    for (uint32_t i = 0; i < pairs.count; i += 2) {
        const char *name = cw_data_text((cw_data){&given->items[i], NULL});
        uint32_t slot = cw_slot_named(type, name);
        cw_error error = {"there is no such property"};
        if (slot == CW_NOT_ON_WIRE ||
            !(i + 1 < pairs.count || cw_fail(&error, "no value follows its name")) ||
            !cw_argument_convert(cw_slot_property(type, slot)->type, &given->items[i + 1],
                                 &pairs.items[i + 1], &error)) {
            cw_fail(&client->error, "%s.%s: %s", type->name, name, error.message);
            cw_value_free(&pairs);
            break;
        }
        pairs.items[i] = (cw_value){.kind = CW_VALUE_INT, .integer = slot};
    }
    return pairs;
}

static cw_value take(cw_value *value) {
    cw_value taken = *value;
    *value = (cw_value){0};
    return taken;
}

int32_t cw_client_create_entity(cw_client *client, const char *type, const cw_pose *pose,
                                const cw_arguments *properties) {
    const cw_entity_type *found = cw_client_only_type(client, type);
    cw_value pairs = found ? convert_properties(client, found, properties) : (cw_value){0};
    if (pairs.kind == CW_VALUE_NONE) {
        return 0;
    }
    cw_value *values = cw_alloc(found->property_count + 1, sizeof *values);
    for (uint32_t i = 0; i < found->property_count; i++) {
        values[i] = cw_value_copy(&found->properties[i].default_value);
    }
    for (uint32_t i = 0; i < pairs.count; i += 2) {
        cw_value_free(&values[pairs.items[i].integer]);
        values[pairs.items[i].integer] = take(&pairs.items[i + 1]);
    }
    cw_value_free(&pairs);
    int32_t id =
        cw_client_create_from_values(client, found, pose ? pose : &(cw_pose){0}, NULL, values);
    free(values);
    return id;
}

bool cw_client_set_properties(cw_client *client, int32_t id, const cw_arguments *properties) {
    cw_replica *replica = find_client_only(client, id);
    cw_value pairs =
        replica ? convert_properties(client, replica->type, properties) : (cw_value){0};
    if (pairs.kind == CW_VALUE_NONE) {
        return false;
    }
    for (uint32_t i = 0; i < pairs.count; i += 2) {
        cw_replica_store(replica, (uint32_t)pairs.items[i].integer, take(&pairs.items[i + 1]));
    }
    cw_value_free(&pairs);
    return true;
}

bool cw_client_destroy_entity(cw_client *client, int32_t id) {
    cw_replica *replica = find_client_only(client, id);
    if (!replica) {
        return false;
    }
    cw_client_begin(client);
    cw_manager_destroy(&client->manager, replica);
    cw_client_end(client);
    return true;
}

/* ---- Resources ---- */

void cw_client_preload(cw_client *client, const char *name) {
    cw_client_begin(client);
    cw_manager_preload(&client->manager, name, strlen(name));
    cw_client_end(client);
}

bool cw_client_require(cw_client *client, int32_t id, const char *name) {
    cw_replica *replica = find(client, id);
    if (!replica || !replica->is_preparing) {
        return cw_fail(&client->error, "entity %d is not in its CW_EVENT_PREPARE", id);
    }
    cw_manager_require(&client->manager, replica, name, strlen(name));
    return true;
}

const cw_resource *cw_client_resource(const cw_client *client, const char *name) {
    const cw_resources *resources = client->manager.resources;
    const cw_resource *resource = resources ? cw_resources_find(resources, name) : NULL;
    return resource && cw_resource_is_loaded(resource) ? resource : NULL;
}

/* ---- Testing repair ---- */

static bool corrupt_items(const cw_type *type, cw_value *value);

/* The value stays one of its type. */
static bool corrupt(const cw_type *type, cw_value *value) {
    switch (value->kind) {
    case CW_VALUE_BOOL:
    case CW_VALUE_INT:
    case CW_VALUE_UINT:
        value->unsigned_integer ^= 1;
        return true;
    case CW_VALUE_ENTITY:
        value->integer = value->integer == 1 ? 2 : 1;
        return true;
    case CW_VALUE_FLOAT:
        value->real = value->real == 1 ? 2 : 1;
        return true;
    case CW_VALUE_VECTOR:
        value->vector[0] = value->vector[0] == 1 ? 2 : 1;
        return true;
    case CW_VALUE_TEXT:
    case CW_VALUE_BYTES: {
        cw_value old = *value;
        *value = cw_value_of_bytes(old.kind, "??", old.count == 1 ? 2 : 1);
        cw_value_free(&old);
        return true;
    }
    default:
        return cw_value_has_items(value) && corrupt_items(type, value);
    }
}

static bool corrupt_items(const cw_type *type, cw_value *value) {
    if (!value->count && type->element) {
        cw_value_kind kind = value->kind;
        cw_value_free(value);
        *value = cw_value_of_items(kind, 1);
        value->items[0] = cw_value_default(type->element);
        return true;
    }
    for (uint32_t i = value->count; i--;) {
        if (corrupt(cw_item_type(type, i), &value->items[i])) {
            return true;
        }
    }
    return false;
}

bool cw_client_corrupt(cw_client *client, int32_t id, const char *name) {
    cw_replica *replica = find(client, id);
    uint32_t slot = replica ? cw_slot_named(replica->type, name) : CW_NOT_ON_WIRE;
    if (slot == CW_NOT_ON_WIRE) {
        return cw_fail(&client->error, "the client holds no property %s of entity %d", name, id);
    }
    replica->slots[slot].changes++;
    return corrupt(cw_slot_property(replica->type, slot)->type, &replica->slots[slot].value) ||
           cw_fail(&client->error, "%s holds nothing that could be changed", name);
}
