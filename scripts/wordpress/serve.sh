#!/bin/bash
# Serve a real WordPress with 1,000 made-up comments on loopback, for as long as a command runs.
# The command finds its address in ICEFIRE_WORDPRESS. Without a command, serve until Ctrl-C.
set -euo pipefail

PATH=$PATH:/usr/sbin
themes=/var/lib/wordpress/wp-content/themes
if ! type php mariadbd &>/dev/null || [ ! -d $themes/twentytwentyone ]; then
    echo "First: apt-get install wordpress wordpress-theme-twentytwentyone" \
        "mariadb-server php-cli php-mysql php-xml" >&2
    exit 1
fi

here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'kill $(jobs -p) 2>/dev/null || true; wait; rm -rf "$work"' EXIT

database=(--no-defaults --datadir="$work/database" --user="$(id -un)")
mariadb-install-db "${database[@]}" --auth-root-authentication-method=normal >/dev/null
mariadbd "${database[@]}" --socket="$work/socket" --skip-networking 2>"$work/database.log" &
mariadb-admin --no-defaults --socket="$work/socket" --user=root --wait=10 --silent create wordpress

address=$(php -r 'echo stream_socket_get_name(stream_socket_server("tcp://127.0.0.1:0"), false);')
export ICEFIRE_WORDPRESS=http://$address
cp -rL /usr/share/wordpress "$work/site"
cp "$here/wp-config.php" "$work/site"
php "$here/fill.php" "$work/site"
php -S "$address" -t "$work/site" "$here/router.php" 2>"$work/requests.log" &
until (: <"/dev/tcp/${address/://}") 2>/dev/null; do sleep 0.1; done

echo "WordPress is at $ICEFIRE_WORDPRESS" >&2
if [ $# -gt 0 ]; then "$@"; else wait; fi
