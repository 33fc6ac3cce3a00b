import sys

from apple_mail_bridge.simulator.osascript import main

sys.exit(main(sys.argv[1:]))
