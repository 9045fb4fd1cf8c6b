#include "client/resource/resources.h"

#include <assert.h>
#include <uv.h>

#include "client/resource/asset.h"
#include "common/core/text.h"

enum {
    DEFAULT_MAX_FILE_SIZE = 256 << 20,
    FIRST_BUCKET_COUNT = 64,
};

struct cw_resource {
    cw_resources *store;
    char *name;

    /* For the clients' thread. */
    cw_resource *next_in_bucket;
    uint32_t references;
    bool is_loading;

    /* Under the lock. */
    cw_resource *next_in_queue;
    bool is_wanted;
    bool is_lent; /* to the engine, which has yet to finish it */

    /* For whoever is loading it, and then for the clients' thread. */
    bool was_skipped;
    cw_buffer contents;
    void *object;
    char *failure;
};

typedef struct queue {
    cw_resource *first, *last;
} queue;

struct cw_resources {
    bool is_paused;
    cw_resources_config config;
    char *folder;
    uv_thread_t thread;

    /* For the clients' thread. */
    cw_resource **buckets;
    uint32_t bucket_count, count, loading_count;
    uint64_t finished_count;

    uv_mutex_t lock;
    uv_cond_t has_work;
    queue waiting, finished;
    uint32_t lent_count;
    bool is_stopping, is_destroyed;
};

static void push(queue *line, cw_resource *resource) {
    resource->next_in_queue = NULL;
    *(line->first ? &line->last->next_in_queue : &line->first) = resource;
    line->last = resource;
}

static cw_resource *pop(queue *line) {
    cw_resource *resource = line->first;
    if (resource) {
        line->first = resource->next_in_queue;
    }
    return resource;
}

static void free_resource(cw_resource *resource) {
    cw_buffer_free(&resource->contents);
    free(resource->failure);
    free(resource->name);
    free(resource);
}

static void unload(cw_resource *resource) {
    const cw_resources_config *config = &resource->store->config;
    if (resource->object && config->unload) {
        config->unload(config->context, resource->name, resource->object);
    }
    free_resource(resource);
}

static void free_store(cw_resources *store) {
    uv_cond_destroy(&store->has_work);
    uv_mutex_destroy(&store->lock);
    free(store->buckets);
    free(store->folder);
    free(store);
}

/* ---- Loading ---- */

/* Takes the lock held, and releases it meanwhile. */
static void load(cw_resources *store, cw_resource *resource) {
    resource->was_skipped = !resource->is_wanted;
    if (resource->was_skipped) {
        push(&store->finished, resource);
        return;
    }
    uv_mutex_unlock(&store->lock);
    cw_error error;
    if (!cw_asset_read(store->folder, resource->name, store->config.max_file_size,
                       &resource->contents, &error)) {
        resource->failure = cw_copy_string(error.message);
    }
    uv_mutex_lock(&store->lock);
    if (resource->failure || !store->config.load) {
        push(&store->finished, resource);
        return;
    }
    resource->is_lent = true;
    store->lent_count++;
    uv_mutex_unlock(&store->lock);
    store->config.load(store->config.context, resource, resource->contents.data,
                       resource->contents.size);
    uv_mutex_lock(&store->lock);
}

static void run_loading_thread(void *context) {
    cw_resources *store = context;
    uv_mutex_lock(&store->lock);
    while (!store->is_stopping) {
        cw_resource *resource = pop(&store->waiting);
        if (resource) {
            load(store, resource);
        } else {
            uv_cond_wait(&store->has_work, &store->lock);
        }
    }
    uv_mutex_unlock(&store->lock);
}

bool cw_resource_finish(cw_resource *resource, void *object) {
    cw_resources *store = resource->store;
    cw_buffer_free(&resource->contents);
    uv_mutex_lock(&store->lock);
    assert(resource->is_lent);
    resource->is_lent = false;
    bool is_last = --store->lent_count == 0;
    bool is_destroyed = store->is_destroyed;
    if (!is_destroyed) {
        resource->object = object;
        push(&store->finished, resource);
    }
    uv_mutex_unlock(&store->lock);
    if (is_destroyed) {
        free_resource(resource);
        if (is_last) {
            free_store(store);
        }
    }
    return !is_destroyed;
}

void cw_resource_fail(cw_resource *resource, const char *reason) {
    resource->failure = cw_copy_string(reason ? reason : "the engine could not load it");
    cw_resource_finish(resource, NULL);
}

/* ---- The table of names ---- */

static cw_resource **bucket_of(const cw_resources *store, const char *name) {
    uint32_t hash = UINT32_C(2166136261);
    for (; *name; name++) {
        hash = (hash ^ (uint8_t)*name) * 16777619;
    }
    return &store->buckets[hash % store->bucket_count];
}

static void link_resource(cw_resources *store, cw_resource *resource) {
    cw_resource **bucket = bucket_of(store, resource->name);
    resource->next_in_bucket = *bucket;
    *bucket = resource;
}

static void grow(cw_resources *store) {
    cw_resource **old = store->buckets;
    uint32_t old_count = store->bucket_count;
    store->bucket_count *= 2;
    store->buckets = cw_alloc(store->bucket_count, sizeof(cw_resource *));
    for (uint32_t i = 0; i < old_count; i++) {
        while (old[i]) {
            cw_resource *resource = old[i];
            old[i] = resource->next_in_bucket;
            link_resource(store, resource);
        }
    }
    free(old);
}

static void remove_resource(cw_resources *store, cw_resource *resource) {
    cw_resource **link = bucket_of(store, resource->name);
    while (*link != resource) {
        link = &(*link)->next_in_bucket;
    }
    *link = resource->next_in_bucket;
    store->count--;
    unload(resource);
}

cw_resource *cw_resources_find(const cw_resources *resources, const char *name) {
    cw_resource *resource = *bucket_of(resources, name);
    while (resource && strcmp(resource->name, name) != 0) {
        resource = resource->next_in_bucket;
    }
    return resource;
}

/* ---- References ---- */

static void set_wanted(cw_resource *resource, bool is_wanted) {
    uv_mutex_lock(&resource->store->lock);
    resource->is_wanted = is_wanted;
    uv_mutex_unlock(&resource->store->lock);
}

static void start_loading(cw_resources *store, cw_resource *resource) {
    resource->is_loading = true;
    store->loading_count++;
    uv_mutex_lock(&store->lock);
    resource->is_wanted = true;
    push(&store->waiting, resource);
    uv_cond_signal(&store->has_work);
    uv_mutex_unlock(&store->lock);
}

/* Takes `name`. */
static cw_resource *add_resource(cw_resources *store, char *name) {
    if (++store->count > store->bucket_count) {
        grow(store);
    }
    cw_resource *resource = cw_alloc(1, sizeof *resource);
    *resource = (cw_resource){.store = store, .name = name, .references = 1};
    link_resource(store, resource);
    return resource;
}

cw_resource *cw_resources_acquire(cw_resources *resources, const char *name, size_t size) {
    cw_error error;
    cw_resource *resource;
    if (!cw_asset_name_check(name, size, &error)) {
        size_t shown = size > CW_MAX_ASSET_NAME_SIZE ? CW_MAX_ASSET_NAME_SIZE + 1 : size;
        resource = add_resource(resources, cw_printable(name, shown));
        resource->failure = cw_copy_string(error.message);
    } else if (!(resource = cw_resources_find(resources, name))) {
        resource = add_resource(resources, cw_copy_string(name));
        start_loading(resources, resource);
    } else if (resource->references++ == 0) {
        set_wanted(resource, true);
    }
    return resource;
}

void cw_resource_release(cw_resource *resource) {
    if (--resource->references) {
        return;
    }
    if (resource->is_loading) {
        set_wanted(resource, false);
    } else {
        remove_resource(resource->store, resource);
    }
}

uint64_t cw_resources_update(cw_resources *resources) {
    if (!resources->loading_count) {
        return resources->finished_count;
    }
    cw_resource *resource;
    uv_mutex_lock(&resources->lock);
    while (resources->config.is_manual && !resources->is_paused &&
           (resource = pop(&resources->waiting))) {
        load(resources, resource);
    }
    queue finished = resources->finished;
    resources->finished = (queue){0};
    uv_mutex_unlock(&resources->lock);

    while ((resource = pop(&finished))) {
        resource->is_loading = false;
        resources->loading_count--;
        resources->finished_count++;
        if (!resource->references) {
            remove_resource(resources, resource);
        } else if (resource->was_skipped) {
            start_loading(resources, resource);
        }
    }
    return resources->finished_count;
}

/* ---- The store ---- */

cw_resources *cw_resources_create(const cw_resources_config *config) {
    cw_resources *store = cw_alloc(1, sizeof *store);
    store->config = *config;
    if (!config->max_file_size) {
        store->config.max_file_size = DEFAULT_MAX_FILE_SIZE;
    }
    store->folder = cw_copy_string(config->folder ? config->folder : "assets");
    store->bucket_count = FIRST_BUCKET_COUNT;
    store->buckets = cw_alloc(store->bucket_count, sizeof(cw_resource *));
    if (uv_mutex_init(&store->lock) || uv_cond_init(&store->has_work)) {
        abort(); /* only for want of memory */
    }
    if (!config->is_manual && uv_thread_create(&store->thread, run_loading_thread, store)) {
        free_store(store);
        return NULL;
    }
    return store;
}

void cw_resources_destroy(cw_resources *resources) {
    if (!resources) {
        return;
    }
    uv_mutex_lock(&resources->lock);
    resources->is_stopping = true;
    uv_cond_signal(&resources->has_work);
    uv_mutex_unlock(&resources->lock);
    if (!resources->config.is_manual) {
        uv_thread_join(&resources->thread);
    }

    /* What the engine is still loading is freed when it finishes, and the store with the last of
     * those. Counting as one of them keeps the store while `unload` runs without the lock. */
    queue unlent = {0};
    uv_mutex_lock(&resources->lock);
    resources->is_destroyed = true;
    resources->lent_count++;
    for (uint32_t i = 0; i < resources->bucket_count; i++) {
        for (cw_resource *each = resources->buckets[i]; each; each = each->next_in_bucket) {
            if (!each->is_lent) {
                push(&unlent, each);
            }
        }
    }
    uv_mutex_unlock(&resources->lock);
    for (cw_resource *each; (each = pop(&unlent));) {
        unload(each);
    }
    uv_mutex_lock(&resources->lock);
    bool is_last = --resources->lent_count == 0;
    uv_mutex_unlock(&resources->lock);
    if (is_last) {
        free_store(resources);
    }
}

void cw_resources_pause(cw_resources *resources, bool is_paused) {
    resources->is_paused = is_paused;
}

uint32_t cw_resources_count(const cw_resources *resources) {
    return resources->count;
}

bool cw_resources_are_loading(const cw_resources *resources) {
    return resources->loading_count != 0;
}

bool cw_resource_is_loading(const cw_resource *resource) {
    return resource->is_loading;
}

const char *cw_resource_failure(const cw_resource *resource) {
    return resource->is_loading ? NULL : resource->failure;
}

const char *cw_resource_name(const cw_resource *resource) {
    return resource->name;
}

void *cw_resource_object(const cw_resource *resource) {
    return resource->object;
}

const void *cw_resource_bytes(const cw_resource *resource, size_t *size) {
    *size = resource->contents.size;
    return resource->contents.data;
}
