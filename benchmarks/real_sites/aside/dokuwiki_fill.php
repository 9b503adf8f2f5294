<?php
// Saves each revision of each page in the JSON file that is named, as the editor would. Run it in the wiki's folder.
define('DOKU_INC', getcwd() . '/');
define('NOSESSION', true);
$_SERVER['REMOTE_ADDR'] = '127.0.0.1';
require_once DOKU_INC . 'inc/init.php';

auth_cookiesalt(); // Image URLs are signed with it, so every copy of the wiki must have the same one.
foreach (json_decode(file_get_contents($argv[1]), true) as $summary => $pages) {
    foreach ($pages as $id => $text) {
        saveWikiText($id, $text, $summary);
        idx_addPage($id);
    }
    sleep(2); // A revision is named by its second.
}
