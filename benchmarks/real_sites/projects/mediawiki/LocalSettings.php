<?php
// The installer's settings are shared. What a copy writes goes in the folder above this one.
require getenv('SITE_HOME') . '/LocalSettings.php';
$wgSQLiteDataDir = dirname(__DIR__) . '/data';
$wgObjectCaches[CACHE_DB]['server']['dbDirectory'] = $wgSQLiteDataDir;
$wgCacheDirectory = getenv('SITE_HOME') . '/cache';
$wgServer = getenv('SITE_ORIGIN');
$wgArticlePath = '/wiki/$1';
$wgPingback = false;
$wgEnableEmail = false;
$wgJobRunRate = 0;

// Says which action or special page made the response, and what type of page that is.
$wgHooks['BeforePageDisplay'][] = function (OutputPage $out) {
    $title = $out->getTitle();
    $request = $out->getRequest();
    $template = $request->getCheck('diff') ? 'diff' : $out->getActionName();
    if ($title->isSpecialPage()) {
        $template = explode('/', $title->getDBkey())[0];
        $type = match ($template) {
            'UserLogin', 'CreateAccount', 'PasswordReset', 'Preferences' => 'account',
            'Search' => 'search',
            'WhatLinksHere', 'RecentChangesLinked', 'Log', 'Contributions' => 'tool',
            'AllPages', 'Categories' => 'listing',
            default => 'other',
        };
    } elseif ($template !== 'view' || $request->getCheck('oldid') || $request->getCheck('printable')) {
        $type = 'tool';
    } elseif ($title->inNamespace(NS_CATEGORY)) {
        $template = 'category';
        $type = 'listing';
    } elseif (!$title->exists()) {
        $template = 'missing';
        $type = 'error';
    } else {
        $type = $title->isMainPage() ? 'home' : 'article';
    }
    header("X-Truth: $type $template");
};
