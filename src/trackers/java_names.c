#include "trackers/java_names.h"

struct hs_class_name hs_split_class_name(struct hs_bytes name)
{
    static const char wrapper[] = "java.lang.Class<";
    struct hs_bytes base = name;
    size_t prefix_size = 0;
    if (hs_starts_with(name, wrapper) && hs_ends_with(name, ">")) {
        prefix_size = strlen(wrapper);
        base = hs_skip(hs_head(name, name.size - 1), prefix_size);
    }
    while (hs_ends_with(base, "[]"))
        base.size -= 2;
    return (struct hs_class_name){hs_head(name, prefix_size), base, hs_skip(name, prefix_size + base.size)};
}

enum { NUL_LEAD = 0xc0, SURROGATE_LEAD = 0xed, FIRST_HIGH = 0xd800, FIRST_LOW = 0xdc00 };

static bool may_be_modified(struct hs_bytes text)
{
    return text.size &&
           (memchr(text.data, SURROGATE_LEAD, text.size) || memchr(text.data, NUL_LEAD, text.size));
}

/* 0 if the text starts with none. */
static uint32_t surrogate_at(const uint8_t *at, size_t size)
{
    bool is_one = size >= 3 && at[0] == SURROGATE_LEAD && (at[1] & 0xe0) == 0xa0 && (at[2] & 0xc0) == 0x80;
    return is_one ? 0xd000U | (at[1] & 0x3fU) << 6 | (at[2] & 0x3fU) : 0;
}

size_t hs_convert_modified_utf8(uint8_t *text, size_t size)
{
    if (!may_be_modified(hs_bytes_at(text, size)))
        return size;
    uint8_t *out = text;
    for (size_t at = 0; at < size;) {
        uint32_t high = surrogate_at(text + at, size - at);
        uint32_t low = high ? surrogate_at(text + at + 3, size - at - 3) : 0;
        if (high < FIRST_LOW && low >= FIRST_LOW) {
            uint32_t code = 0x10000 + ((high - FIRST_HIGH) << 10) + (low - FIRST_LOW);
            *out++ = (uint8_t)(0xf0 | code >> 18);
            for (int shift = 12; shift >= 0; shift -= 6)
                *out++ = (uint8_t)(0x80 | (code >> shift & 0x3f));
            at += 6;
        } else if (high) {
            out = mempcpy(out, "\xef\xbf\xbd", 3);
            at += 3;
        } else if (text[at] == NUL_LEAD && size - at > 1 && text[at + 1] == 0x80) {
            *out++ = 0;
            at += 2;
        } else {
            *out++ = text[at++];
        }
    }
    return (size_t)(out - text);
}

hs_status hs_intern_java_name(struct hs_store *store, struct hs_bytes name, hs_string *id)
{
    if (!may_be_modified(name))
        return hs_intern(store, name, id);
    uint8_t *copy = hs_alloc(&store->pool, name.size, 1);
    if (!copy)
        return HS_NOMEM;
    memcpy(copy, name.data, name.size);
    hs_status status = hs_intern(store, hs_bytes_at(copy, hs_convert_modified_utf8(copy, name.size)), id);
    hs_free(&store->pool, copy);
    return status;
}

/* Preinstalled apps, whose paths do not hold their package. A mark that starts with a slash is a prefix of
 * the path; any other is a part of it. */
static const struct {
    const char *mark, *package;
} system_apps[] = {
    {"/system_ext/priv-app/SystemUIGoogle/SystemUIGoogle.apk", "com.android.systemui"},
    {"/product/priv-app/Phonesky/Phonesky.apk", "com.android.vending"},
    {"/product/app/Maps/Maps.apk", "com.google.android.apps.maps"},
    {"/system_ext/priv-app/NexusLauncherRelease/NexusLauncherRelease.apk",
     "com.google.android.apps.nexuslauncher"},
    {"/product/app/Photos/Photos.apk", "com.google.android.apps.photos"},
    {"/product/priv-app/WellbeingPrebuilt/WellbeingPrebuilt.apk", "com.google.android.apps.wellbeing"},
    {"DevicePersonalizationPrebuilt", "com.google.android.as"},
    {"MatchMaker", "com.google.android.as"},
    {"DeviceIntelligenceNetworkPrebuilt", "com.google.android.as.oss"},
    {"SettingsIntelligenceGooglePrebuilt", "com.google.android.settings.intelligence"},
    {"/product/app/PrebuiltGmail/PrebuiltGmail.apk", "com.google.android.gm"},
    {"PrebuiltGmsCore", "com.google.android.gms"},
    {"com.google.android.gms", "com.google.android.gms"},
    {"/product/priv-app/Velvet/Velvet.apk", "com.google.android.googlequicksearchbox"},
    {"/product/app/LatinIMEGooglePrebuilt/LatinIMEGooglePrebuilt.apk",
     "com.google.android.inputmethod.latin"},
    {"/product/app/PrebuiltBugle/PrebuiltBugle.apk", "com.google.android.apps.messaging"},
};

hs_status hs_package_of_location(struct hs_store *store, hs_string location, hs_string *package)
{
    *package = 0;
    struct hs_bytes path = hs_string_bytes(store, location);
    for (size_t i = 0; i < HS_COUNT(system_apps); i++) {
        const char *mark = system_apps[i].mark;
        if (mark[0] == '/' ? hs_starts_with(path, mark) : hs_contains(path, mark))
            return hs_intern_text(store, system_apps[i].package, package);
    }

    /* An installed app lies in /data/app/[~~RANDOM/]PACKAGE-RANDOM/. */
    static const char extracted[] = "dex extracted in memory from /data/app/";
    if (hs_starts_with(path, "/data/app/"))
        path = hs_after(path, "/data/app/");
    else if (hs_contains(path, extracted))
        path = hs_after(path, extracted);
    else
        return HS_OK;
    if (hs_starts_with(path, "~"))
        path = hs_after(path, "/");
    struct hs_bytes directory = hs_before(path, "/");
    if (directory.size < path.size && hs_contains(directory, "-"))
        return hs_intern(store, hs_before(directory, "-"), package);
    hs_count(store, HS_STAT_DEOBFUSCATE_LOCATION_PARSE_ERROR);
    return HS_OK;
}
