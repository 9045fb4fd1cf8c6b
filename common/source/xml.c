#include "common/source/xml.h"

#include <expat.h>

typedef struct builder {
    XML_Parser parser;
    cw_arena *arena;
    const char *file;
    cw_xml *root;
    cw_xml *open[CW_MAX_XML_DEPTH];
    cw_xml **tail; /* where the next element is linked in */
    uint32_t depth;
    cw_buffer run; /* the text since the last tag */
    uint64_t node_count;
    size_t root_end;
    cw_error refusal;
} builder;

static uint32_t current_line(const builder *self) {
    return (uint32_t)XML_GetCurrentLineNumber(self->parser);
}

static bool has_stopped(const builder *self) {
    return self->root_end || *self->refusal.message;
}

/* Text pasted from a web page is padded with these. */
static bool is_no_break_space(const uint8_t *text, size_t at, size_t end) {
    return at + 1 < end && text[at] == 0xc2 && text[at + 1] == 0xa0;
}

static void end_run(builder *self) {
    size_t start = 0;
    size_t end = self->run.size;
    self->run.size = 0;
    const uint8_t *run = self->run.data;
    while (start < end && (run[start] <= ' ' || is_no_break_space(run, start, end))) {
        start += run[start] <= ' ' ? 1 : 2;
    }
    while (start < end &&
           (run[end - 1] <= ' ' || (end - start >= 2 && is_no_break_space(run, end - 2, end)))) {
        end -= run[end - 1] <= ' ' ? 1 : 2;
    }
    if (start < end && self->depth && !*self->open[self->depth - 1]->text) {
        char *text = cw_arena_alloc(self->arena, end - start + 1);
        self->open[self->depth - 1]->text = memcpy(text, self->run.data + start, end - start);
    }
}

static const char **copy_attributes(cw_arena *arena, const char **attributes) {
    size_t count = 0;
    while (attributes[count]) {
        count++;
    }
    const char **copy = count ? cw_arena_alloc(arena, (count + 1) * sizeof *copy) : NULL;
    for (size_t i = 0; i < count; i++) {
        copy[i] = cw_arena_copy_string(arena, attributes[i]);
    }
    return copy;
}

static void on_start(void *context, const char *name, const char **attributes) {
    builder *self = context;
    self->node_count += 1 + (uint64_t)XML_GetSpecifiedAttributeCount(self->parser) / 2;
    if (self->node_count > CW_MAX_XML_NODES) {
        cw_fail(&self->refusal, "the files have more than %d elements and attributes",
                CW_MAX_XML_NODES);
    } else if (self->depth == CW_MAX_XML_DEPTH) {
        cw_fail(&self->refusal, "elements are nested more than %d deep", CW_MAX_XML_DEPTH);
    } else if (strlen(name) > CW_MAX_XML_NAME_SIZE) {
        cw_fail(&self->refusal, "a tag's name is longer than %d bytes", CW_MAX_XML_NAME_SIZE);
    }
    if (has_stopped(self)) {
        XML_StopParser(self->parser, XML_FALSE);
        return;
    }
    end_run(self);
    cw_xml *element = cw_arena_alloc(self->arena, sizeof *element);
    *element = (cw_xml){.name = cw_arena_copy_string(self->arena, name),
                        .text = "",
                        .attributes = copy_attributes(self->arena, attributes),
                        .source = {self->file, current_line(self)}};
    *self->tail = element;
    self->tail = &element->children;
    self->open[self->depth++] = element;
}

static void on_end(void *context, const char *name) {
    (void)name;
    builder *self = context;
    if (has_stopped(self)) {
        return;
    }
    end_run(self);
    self->tail = &self->open[--self->depth]->next;
    if (!self->depth) {
        self->root_end = (size_t)XML_GetCurrentByteIndex(self->parser) +
                         (size_t)XML_GetCurrentByteCount(self->parser);
        XML_StopParser(self->parser, XML_FALSE);
    }
}

static void on_text(void *context, const char *text, int size) {
    cw_write_bytes(&((builder *)context)->run, text, (size_t)size);
}

static void on_doctype(void *context, const char *name, const char *system_id,
                       const char *public_id, int has_subset) {
    (void)system_id, (void)public_id;
    builder *self = context;
    /* Old versions of Tiled name a DTD, which is never read. A subset could define entities. */
    if (has_subset || strcmp(name, "map") != 0) {
        cw_fail(&self->refusal, "a DOCTYPE is not allowed here; remove it");
        XML_StopParser(self->parser, XML_FALSE);
    }
}

static void report_failure(builder *self, cw_problems *problems) {
    enum XML_Error code = XML_GetErrorCode(self->parser);
    const cw_xml *open = self->depth ? self->open[self->depth - 1] : NULL;
    cw_error error;
    if (*self->refusal.message) {
        error = self->refusal;
    } else if (code == XML_ERROR_TAG_MISMATCH && open) {
        cw_fail(&error, "expected </%s>, to close the tag on line %u", open->name,
                open->source.line);
    } else if (code == XML_ERROR_NO_ELEMENTS && open) {
        cw_fail(&error, "the file ends before the <%s> on line %u is closed", open->name,
                open->source.line);
    } else if (code == XML_ERROR_NO_ELEMENTS) {
        cw_fail(&error, "the file holds no XML; the least it needs is <root/>");
    } else if (code == XML_ERROR_UNCLOSED_TOKEN) {
        cw_fail(&error, "a comment or tag starts here and never ends");
    } else {
        cw_fail(&error, "bad XML: %s", XML_ErrorString(code));
    }
    cw_problems_add(problems, CW_SEVERITY_ERROR, self->file, current_line(self), "%s",
                    error.message);
}

static void report_lost_tags(const builder *self, cw_bytes text, cw_problems *problems) {
    uint32_t line = 1;
    for (size_t at = 0; at < text.size; at++) {
        line += text.data[at] == '\n';
        if (at >= self->root_end && text.data[at] == '<') {
            cw_problems_add(problems, CW_SEVERITY_WARNING, self->file, line,
                            "everything after </%s> is ignored", self->root->name);
            return;
        }
    }
}

const cw_xml *cw_xml_parse(cw_arena *arena, const char *file, cw_bytes bytes, uint64_t *node_count,
                           cw_problems *problems) {
    cw_buffer text = {0};
    uint32_t guessed_line = cw_xml_clean(bytes, &text);
    if (guessed_line) {
        cw_problems_add(problems, CW_SEVERITY_WARNING, file, guessed_line,
                        "this text is not UTF-8, so it is read as Latin-1; save the file as UTF-8");
    }
    builder self = {.parser = XML_ParserCreate("UTF-8"), .arena = arena, .file = file};
    self.tail = &self.root;
    self.node_count = *node_count;
    XML_SetUserData(self.parser, &self);
    XML_SetElementHandler(self.parser, on_start, on_end);
    XML_SetCharacterDataHandler(self.parser, on_text);
    XML_SetStartDoctypeDeclHandler(self.parser, on_doctype);
    XML_Parse(self.parser, (const char *)text.data, (int)text.size, XML_TRUE);
    if (self.root_end) {
        report_lost_tags(&self, cw_buffer_bytes(&text), problems);
    } else {
        report_failure(&self, problems);
    }
    *node_count = self.node_count;
    XML_ParserFree(self.parser);
    cw_buffer_free(&self.run);
    cw_buffer_free(&text);
    return self.root_end ? self.root : NULL;
}

const cw_xml *cw_xml_child(const cw_xml *element, const char *name) {
    CW_EACH_CHILD(child, element) {
        if (!strcmp(child->name, name)) {
            return child;
        }
    }
    return NULL;
}

uint32_t cw_xml_child_count(const cw_xml *element) {
    uint32_t count = 0;
    CW_EACH_CHILD(child, element) {
        count++;
    }
    return count;
}

const char *cw_xml_attribute(const cw_xml *element, const char *name) {
    for (const char **pair = element ? element->attributes : NULL; pair && *pair; pair += 2) {
        if (!strcmp(pair[0], name)) {
            return pair[1];
        }
    }
    return NULL;
}
