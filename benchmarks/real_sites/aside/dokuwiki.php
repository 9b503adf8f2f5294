<?php
// Replaces Debian's inc/preload.php, so that the wiki reads its own conf/ folder.
// It names the view that made a page, to a request that asks.
if (isset($_SERVER['HTTP_X_TRUTH'])) {
    header_register_callback(function () {
        global $ACT, $INFO;
        $view = defined('DOKU_MEDIADETAIL') ? 'detail' : $ACT;
        header('X-Truth: - ' . ($view === 'show' && !$INFO['exists'] ? 'missing' : $view));
    });
    ob_start();
}
