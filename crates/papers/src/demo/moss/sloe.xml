<?xml version="1.0" encoding="UTF-8"?>
<!-- Invented for goldtrace's demo. It describes no real trial. -->
<article article-type="research-article"><front><article-meta>
<article-id pub-id-type="pmid">991000018</article-id><article-id pub-id-type="doi">10.5555/invented.sloe</article-id>
<title-group><article-title>Does a month of moss calm restless judges? (an invented study)</article-title></title-group>
<permissions><license><license-p>MIT OR Apache-2.0</license-p></license></permissions>
<abstract><p>We tried moss baths in judges with restlessness.</p></abstract></article-meta></front><body>
<sec><title>Methods</title><p>We randomised adults between two lengths of moss bath, with no plain bath.</p></sec>
<sec><title>Results</title><table-wrap><label>Table 1</label><caption><p>Fidget scores, mean (SD)</p></caption><table>
<thead><tr><th/><th>Short moss bath (n = 52)</th><th>Long moss bath (n = 48)</th></tr></thead><tbody>
<tr><td>Fidget score at baseline</td><td>25.5 (4.7)</td><td>25.3 (4.4)</td></tr>
<tr><td>Fidget score at 8 weeks</td><td>16.6 (4.9)</td><td>17.1 (4.9)</td></tr>
<tr><td>Fidget score at 6 months</td><td>18.9 (6.6)</td><td>17.1 (6.1)</td></tr>
</tbody></table></table-wrap></sec>
</body></article>
