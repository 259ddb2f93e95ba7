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
